//! The `forge-e2e` command.

fn main() -> std::process::ExitCode {
    forge_e2e::cli_main()
}
