{
  inputs = {
    # Replace this with the address that you gave to `nix flake init`.
    forge-e2e.url = "git+file:///path/to/forge-e2e";
    nixpkgs.follows = "forge-e2e/nixpkgs";
  };

  outputs =
    { forge-e2e, nixpkgs, ... }:
    {
      checks = nixpkgs.lib.genAttrs [ "x86_64-linux" "aarch64-linux" ] (
        system:
        let
          pkgs = nixpkgs.legacyPackages.${system};
        in
        {
          agent = forge-e2e.lib.mkLegCheck {
            inherit pkgs;
            src = ./.;
            legs = [ "leg.toml" ];
            packages = [ pkgs.python3 ];
          };
        }
      );
    };
}
