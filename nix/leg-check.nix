# Runs legs as an ordinary user in a NixOS VM. The build sandbox will not do: it lacks the /run
# that a seal mounts over, and the /sys and subordinate ids that containers use.
{
  pkgs,
  forge-e2e,
  name ? "legs",
  src ? null,
  legs ? if src == null then [ ] else [ "." ],
  packages ? [ ],
  extraArgs ? [ ],
  machine ? { },
}:
let
  inherit (pkgs) lib;

  script = pkgs.writeShellScript "run-${name}" ''
    set -eu
    export PATH=${lib.makeBinPath (packages ++ [ pkgs.bash pkgs.coreutils ])}
    cd "$(mktemp -d)"
    ${lib.optionalString (src != null) ''
      # Steps may write beside their leg.
      cp -R ${src}/. .
      chmod -R u+w .
    ''}
    exec ${lib.getExe forge-e2e} run --require-pinned ${lib.escapeShellArgs (extraArgs ++ legs)}
  '';
in
pkgs.testers.runNixOSTest {
  inherit name;
  passthru = { inherit script; };

  nodes.machine = {
    imports = [ machine ];
    users.users.alice.isNormalUser = true;
    virtualisation = {
      cores = lib.mkDefault 2;
      diskSize = lib.mkDefault 4096;
      memorySize = lib.mkDefault 2048;
    };
  };

  testScript = ''
    machine.wait_for_unit("multi-user.target")
    machine.succeed("su --login alice --command ${script} >&2")
  '';
}
