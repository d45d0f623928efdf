# The programs that a run uses, by the name of their executable.
pkgs: {
  inherit (pkgs) crun podman;
  git = pkgs.gitMinimal;
  postgres = pkgs.postgresql_17;
}
