#!/usr/bin/env bash
# Installs the last commit as a newcomer would, with an empty home folder and no display, and tries it.
#
# experiments/installing.sh [PYTHON]    Run it as a user who is not root.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
HOME=$(mktemp -d)
export HOME
unset DISPLAY XDG_CACHE_HOME
trap 'chmod -R u+w "$HOME"; rm -rf "$HOME"' EXIT
git config --global safe.directory '*'  # The repository may be another user's.
mkdir "$HOME/мои verbs"
cd "$HOME/мои verbs"
"${1:-python3}" -m venv "$HOME/env"
PATH=$HOME/env/bin:$PATH

try() {
    verbarm do "shove left" --object box --video shove.mp4
    verbarm do "put the red block on the blue block" --scene blocks
    verbarm generate 40 --out "$1" --no-video
    verbarm label "$1"
    verbarm learn "$1" --out "$1.json"
    verbarm evaluate --suite manner --episodes 5
    echo "It works from $1."
}

pip install -q "git+file://$repository"
try "a git URL"

git clone -q "$repository" "$HOME/clone"
pip wheel -q --no-deps --wheel-dir "$HOME/wheels" "$HOME/clone"
pip install -q --force-reinstall --no-deps "$HOME"/wheels/verbarm-*.whl
find "$HOME/env" -name '*.nb[ic]' -delete
chmod -R a-w "$HOME/env"
try "a read-only wheel"
