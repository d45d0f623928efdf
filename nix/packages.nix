pkgs:
let
  inherit (pkgs) lib;
  crate = import ./crate.nix pkgs;
  inherit (crate.manifest) version;
  tools = import ./tools.nix pkgs;

  meta = {
    inherit (crate.manifest) description;
    license = [
      lib.licenses.asl20
      lib.licenses.mit
    ];
    mainProgram = "forge-e2e";
    platforms = lib.platforms.linux;
  };

  unwrapped = crate.build {
    pname = "forge-e2e-unwrapped";
    inherit meta;
  };

  pin = name: package: "--set FORGE_E2E_${lib.toUpper name} ${lib.getExe' package name}";
in
rec {
  default = forge-e2e;

  agent-image = pkgs.runCommand "forge-e2e-agent-image-${version}.tar" { } ''
    ${lib.getExe unwrapped} image --out "$out"
  '';

  # Tools are pinned by variable, so that steps still find the caller's programs on PATH.
  forge-e2e =
    pkgs.runCommand "forge-e2e-${version}"
      {
        inherit meta version;
        pname = "forge-e2e";
        nativeBuildInputs = [ pkgs.makeBinaryWrapper ];
        passthru = { inherit unwrapped; };
      }
      ''
        mkdir -p "$out/bin"
        makeWrapper ${lib.getExe unwrapped} "$out/bin/forge-e2e" \
          ${toString (lib.mapAttrsToList pin tools)} \
          --set FORGE_E2E_OWN_IMAGE ${agent-image} \
          --set NIX_STORE_DIR ${builtins.storeDir}
      '';
}
