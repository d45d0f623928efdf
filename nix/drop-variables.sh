# shellcheck shell=bash
# Unsets what could lead to a real forge or model, or to an unpinned tool. Values are never shown.

drop_variables() {
    local entry name dropped=()
    while IFS= read -r -d '' entry; do
        name=${entry%%=*}
        case ${name^^} in
        *[!A-Z0-9_]*) continue ;;
        GH_* | GITHUB_* | GITLAB_* | GITEA_* | FORGEJO_* | LINEAR_* | COMPASS_*) ;;
        OPENAI_* | AZURE_OPENAI_* | ANTHROPIC_* | CLAUDE_* | GEMINI_* | *_API_KEY) ;;
        *_PROXY) ;;
        FORGE_E2E_PODMAN | FORGE_E2E_CRUN | FORGE_E2E_POSTGRES | FORGE_E2E_GIT | FORGE_E2E_OWN_IMAGE) ;;
        *) continue ;;
        esac
        unset -v "$name"
        dropped+=("$name")
    done < <(env -0 | LC_ALL=C sort -z)
    [ ${#dropped[@]} = 0 ] || echo "forge-e2e: dropped ${dropped[*]}" >&2
}
drop_variables
unset -f drop_variables
