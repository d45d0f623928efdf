# shellcheck shell=bash
# Shared by the scripts here. Moves to the root of the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
tools=$PWD/.tools

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing, and says so first.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian, so install the equivalents of these yourself: $*" >&2
        return
    fi
    local package missing=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} = 0 ] && return
    echo "Installing Debian packages: ${missing[*]}" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

need_runtime() {
    if ! command -v cargo >/dev/null; then
        echo "forge-e2e needs Rust 1.95 or later, which Debian 12 lacks. Install it with rustup." >&2
        exit 3
    fi
    need_packages build-essential ca-certificates conmon crun git podman postgresql uidmap
}

# Makes a virtualenv from a pinned requirements file, unless it is up to date.
# It uses the system's Python, which any user can run.
need_venv() {
    local venv=$1 requirements=$2
    cmp -s "$requirements" "$venv/requirements.txt" && return
    echo "Installing Python packages from $requirements" >&2
    /usr/bin/python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$requirements"
    cp "$requirements" "$venv/requirements.txt"
}

need_linters() {
    need_packages python3-venv shellcheck
    need_venv "$tools/lint" scripts/lint-requirements.txt
    PATH=$tools/lint/bin:$PATH
}
