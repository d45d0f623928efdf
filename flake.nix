{
  description = "Proves that an AI agent's forge calls reach the HTTPS boundary intact";

  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs =
    { self, nixpkgs }:
    let
      inherit (nixpkgs) lib;
      forEachSystem =
        f: lib.genAttrs [ "x86_64-linux" "aarch64-linux" ] (system: f nixpkgs.legacyPackages.${system});
      packagesFor = pkgs: self.packages.${pkgs.stdenv.hostPlatform.system};
    in
    {
      packages = forEachSystem (import ./nix/packages.nix);

      apps = forEachSystem (pkgs: rec {
        default = forge-e2e;
        forge-e2e = {
          type = "app";
          program = lib.getExe (packagesFor pkgs).forge-e2e;
          meta = { inherit ((packagesFor pkgs).forge-e2e.meta) description; };
        };
      });

      devShells = forEachSystem (pkgs: {
        default = import ./nix/shell.nix pkgs;
      });

      checks = forEachSystem (import ./nix/checks.nix self.lib);

      lib.mkLegCheck =
        { pkgs, ... }@args:
        import ./nix/leg-check.nix ({ inherit (packagesFor pkgs) forge-e2e; } // args);

      templates.default = {
        path = ./templates/default;
        description = "An agent, its leg and a hermetic check";
        welcomeText = "Set `inputs.forge-e2e.url` in flake.nix, then run `nix flake check`.";
      };
    };
}
