# Each builder names the arguments that it takes, so that a misspelled one is an error.
{ host, lib }:
let
  inherit (host.programs) bash;

  runCommand =
    name:
    { nativeBuildInputs ? [ ], meta ? { }, passthru ? { }, pname ? null, version ? null }:
    script:
    derivation {
      inherit name pname version;
      inherit (host) system;
      builder = bash;
      # Without the `exit`, Nix sometimes kills a builder that has closed its output.
      args = [ "-euc" "${script}\nexit 0" ];
      PATH = lib.makeBinPath (nativeBuildInputs ++ [ "/usr" "" ]);
    }
    // { inherit meta; }
    // passthru;

  script = path: text: ''
    cat >${path} <<'END_OF_SCRIPT'
    #!${bash}
    ${text}
    END_OF_SCRIPT
    chmod +x ${path}
  '';

  withPrograms =
    name: programs:
    runCommand name { } ''
      mkdir -p $out/bin
      ${builtins.concatStringsSep "" (lib.mapAttrsToList (program: script "$out/bin/${program}") programs)}
    '';

  # Scripts, since a link would lead out of the store and so not count as pinned.
  fromHost = name: programs: withPrograms name (lib.genAttrs programs (program: ''exec "${host.programs.${program}}" "$@"''));
  empty = name: withPrograms name { };

  coreutils = fromHost "coreutils" [ "chmod" "cp" "env" "mktemp" "sort" ];
in
lib.genAttrs [
  "actionlint" "cacert" "cargo-deny" "clippy" "curl" "deadnix" "gh" "jq" "mypy" "nix" "nodejs" "procps"
  "ruff" "rumdl" "rustc" "rustfmt" "shellcheck" "statix" "util-linux"
] empty
// {
  inherit coreutils lib runCommand;

  bash = fromHost "bash" [ "bash" ];
  bashInteractive = fromHost "bash-interactive" [ "bash" ];
  cargo = fromHost "cargo" [ "cargo" ];
  crun = fromHost "crun" [ "crun" ];
  gitMinimal = fromHost "git" [ "git" ];
  podman = fromHost "podman" [ "podman" ];
  postgresql_17 = fromHost "postgresql" [ "initdb" "postgres" ];
  python3 = fromHost "python3" [ "python3" ];

  stdenv = {
    hostPlatform = { inherit (host) system; };
    cc = empty "cc" // { bintools = empty "bintools"; };
    initialPath = [ coreutils ];
  };

  writeShellScript = name: text: runCommand name { } (script "$out" text);

  makeBinaryWrapper = withPrograms "make-wrapper" {
    makeWrapper = ''
      set -eu
      program=$1 wrapper=$2
      shift 2
      echo '#!${bash}' >"$wrapper"
      while [ $# != 0 ]; do
        [ "$1" = --set ]
        printf 'export %s=%q\n' "$2" "$3" >>"$wrapper"
        shift 3
      done
      printf 'exec %q "$@"\n' "$program" >>"$wrapper"
      chmod +x "$wrapper"
    '';
  };

  # The package is the binary that cargo has built already. A check really runs its phases.
  rustPlatform.buildRustPackage =
    {
      pname,
      version,
      src,
      cargoLock,
      doCheck,
      auditable ? true,
      meta ? { },
      nativeBuildInputs ? [ ],
      buildPhase ? "",
      installPhase ? "install -D ${./forge-e2e} $out/bin/forge-e2e",
    }:
    assert !doCheck;
    runCommand "${pname}-${version}" { inherit meta nativeBuildInputs; passthru = { inherit auditable src; }; } ''
      # Without a sandbox, root could create the default home, after which Nix builds nothing.
      export HOME=$PWD
      cp -R ${src} source
      cd source
      chmod -R u+w .
      cmp Cargo.lock ${cargoLock.lockFile}
      export CARGO_HOME=${lib.escapeShellArgs [ host.cargoHome ]}
      # Cargo would put rustup's proxies first, were they not on PATH.
      PATH=${dirOf host.programs.cargo}:$PATH:$CARGO_HOME/bin
      ${buildPhase}
      ${installPhase}
    '';

  mkShell =
    { name, packages, env, shellHook }:
    derivation (
      env
      // {
        inherit name shellHook;
        inherit (host) system;
        builder = bash;
        outputs = [ "out" ];
        stdenv = runCommand "stdenv" { } ''
          mkdir $out
          echo 'export PATH=${lib.makeBinPath packages}' >$out/setup
        '';
      }
    );

  # There is no VM here, and an empty one must not pass for a green test.
  testers.runNixOSTest =
    { name, passthru, ... }:
    runCommand name { inherit passthru; } "echo 'the stand-in cannot run a VM' >&2; exit 1";
}
