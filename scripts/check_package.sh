#!/usr/bin/env bash
# Builds the sdist, and the wheel from it, then uses that wheel away from the checkout.
# Then it does the same with an install from a git URL, which has only what is committed.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"${PYTHON:-python3}" -m venv build-tools
build-tools/bin/pip install --quiet --disable-pip-version-check -c "$project/constraints.txt" build
build-tools/bin/python -m build --outdir dist "$project" > build.log 2>&1 || { cat build.log; exit 1; }

export SCHEDULER_CRONTAB=$work/no-crontab
unset SCHEDULER_STORE PYTHONPATH
echo WORD=installed > job.env

# Into a new environment of that name, from that source.
install_and_run_a_job() {
  "${PYTHON:-python3}" -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check -c "$project/constraints.txt" "$2"
  export SCHEDULER_HOME=$work/$1-home
  "$1/bin/scheduler" add packaged --daily 02:30 --zone UTC --env-file job.env \
    --command 'test "$WORD" = installed' > /dev/null 2>&1
  "$1/bin/scheduler" run packaged --wait
  # Once more through a daemon, which opens the store in a way of its own.
  "$1/bin/scheduler" daemon --detach > /dev/null
  "$1/bin/scheduler" run packaged --wait || failed=$?
  "$1/bin/scheduler" daemon --stop > /dev/null
  [ -z "${failed:-}" ]
  echo "From $1, $("$1/bin/scheduler" --version) ran a job on $("$1/bin/python" --version)."
}

install_and_run_a_job wheel dist/*.whl
cmp wheel/share/man/man1/scheduler.1 "$project/docs/scheduler.1"
wheel/bin/scheduler schema | wheel/bin/python -m json.tool > /dev/null
wheel/bin/scheduler flow schema | wheel/bin/python -m json.tool > /dev/null
wheel/bin/python -P "$project/scripts/check_installed.py"

if [ -e "$project/.git" ]; then
  install_and_run_a_job git "git+file://$project"
else
  echo "This is no git checkout, so a git URL was not tried." >&2
fi

mkdir -p "$project/dist"
cp -v dist/* "$project/dist"
