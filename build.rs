//! Generates the stack's gRPC code. `protox` parses the schema, so no `protoc` is needed.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "cli")]
    {
        const FOLDER: &str = "src/stack/proto";
        let files = ["forge.proto", "services.proto"];
        for file in files {
            println!("cargo::rerun-if-changed={FOLDER}/{file}");
        }
        tonic_prost_build::configure().build_transport(false).compile_fds(protox::compile(files, [FOLDER])?)?;
    }
    Ok(())
}
