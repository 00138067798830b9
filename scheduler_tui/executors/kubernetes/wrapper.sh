# The first process of a job's container. It needs sh, cat and sleep, and no link to the scheduler.
# Marked lines in the log set the job's output apart from its report, and tell how it ended.
given=$1 folder=$2 last_words=$3 handle=$4 timeout=$5 report_limit=$6 job='' how=''
exec 2>/dev/null

mark() { echo "::scheduler-tui:$handle:$*"; }

# Unless the pod shares its processes, this shell is number 1, and all others are the job's.
signal_job() {
  if [ $$ = 1 ]; then kill "-$1" -1; else kill "-$1" "-$job" || kill "-$1" "$job"; fi
}

# TERM at once, and KILL for whatever is left after ten seconds.
end_job() {
  how=${how:-$1}
  [ -n "$job" ] || return 0
  trap '' TERM ALRM
  signal_job TERM && signal_job CONT
  for rest in 0 1 1 1 1 1 1 1 1 1 1; do
    sleep "$rest"
    signal_job 0 || return 0
  done
  signal_job KILL
}

# Its arguments are the exit code, and how it came to that.
finish() {
  report=$folder/report.json has=nothing
  [ ! -s "$folder/refused" ] || report=$folder/refused
  [ ! -s "$report" ] || has=report
  # For when the log cannot be read.
  echo "$1 $2 $has" >"$last_words"
  mark report
  [ $has = nothing ] || head -c "$report_limit" "$report" || cat "$report"
  mark "end $1 $2 $has"
  exit "$1"
}

refuse() {
  echo "$1" >"$folder/refused"
  finish 126 refused
}

trap 'end_job signalled' TERM
trap 'end_job timed_out' ALRM
mark begin
# The folder outlives the container, which a node that has lost its own records may make again.
[ ! -e "$folder/won" ] || finish 126 repeated
echo >"$folder/won" || refuse "cannot write to $folder"
for program in cat sleep; do
  command -v $program >/dev/null || refuse "its image has no $program"
done
for name in data.json script; do
  [ ! -e "$given/$name" ] || cat "$given/$name" >"$folder/$name" || refuse "cannot write to $folder"
done
[ -z "$how" ] || finish 143 "$how"

apart=$(command -v setsid)
(trap - INT QUIT; exec $apart sh "$given/job" "$folder") <"$given/stdin" 2>&1 &
job=$!
if [ -n "$how" ]; then
  end_job
elif [ "$timeout" != 0 ]; then
  (sleep "$timeout" && kill -ALRM $$) >/dev/null &
fi
wait "$job"
code=$?
trap '' TERM ALRM
if [ -n "$how" ]; then
  # The signal ended the wait, so that code was not the job's.
  wait "$job"
  again=$?
  [ "$again" = 127 ] || code=$again
fi
# What the job left behind would end with the container, and must not print into the report.
signal_job KILL
[ ! -s "$folder/refused" ] || how=refused
finish "$code" "${how:-exited}"
