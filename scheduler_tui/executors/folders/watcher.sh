#!/bin/sh
# Runs one job for scheduler-tui, and keeps its output and its end in the job's folder.
# It needs no link to the scheduler. Its arguments are the folder, and the timeout in seconds or 0.
cd "$1" || exit 0
exec </dev/null >/dev/null 2>&1
folder=$PWD timeout=$2 job='' how='' alarm='' apart='' told=''

# Sets `family` to the living among these processes, their sessions and their descendants, leaving
# out the group `told`. A loop of the shell's own would be too slow when hundreds of jobs end at once.
find_family() {
  family=$(
    if [ -r /proc/self/stat ]; then
      cat /proc/[0-9]*/stat
    else
      ps -A -o pid= -o state= -o ppid= -o pgid= -o pgid=
    fi | awk -v given="$*" -v told="$told" '
      { sub(/ \(.*\)/, "") }
      $2 !~ /^Z/ { parent[$1] = $3; group[$1] = $4; session[$1] = $5 }
      END {
        for (n = split(given, ids); n; n--) known[ids[n]]
        do {
          more = 0
          for (pid in parent)
            if (!(pid in known) && (parent[pid] in known || session[pid] in known)) known[pid] = more = 1
        } while (more)
        for (pid in known) if (pid in parent && group[pid] != told) print pid
      }'
  )
  [ -n "$family" ]
}

# TERM at once, and KILL for whatever is left after ten seconds.
end_job() {
  how=${how:-$1}
  [ -n "$job" ] || return 0
  trap '' TERM ALRM
  [ -n "$apart" ] && kill -TERM "-$job" && told=$job && kill -CONT "-$job"
  find_family "$job" && kill -TERM $family && kill -CONT $family
  told=''
  for rest in 0 1 1 1 1 1 1 1 1 1 1; do
    sleep "$rest"
    [ -n "$family" ] || kill -0 "-$job" || kill -0 "$job" || return 0
    find_family "$job" $family || return 0
  done
  for rest in 0 0 1 1 1 1 1; do
    kill -KILL $family
    sleep "$rest"
    find_family "$job" $family || return 0
  done
  how=$how-unconfirmed
}

# Sends this shell signal $2 after $1 seconds, unless `kill -USR2 $alarm` comes first.
set_alarm() {
  (
    trap 'kill -KILL $!; exit' USR2
    sleep "$1" &
    wait $! && kill "-$2" $$
  ) &
  alarm=$!
}

trap 'end_job signalled' TERM
trap 'end_job timed_out' ALRM
umask 077
began=$(date +%s)
# The one start: a second copy of this script, or one that comes too late, ends here.
set -C
echo "$$ $began" >won || exit 0
set +C

code=126
if [ -f stop ]; then
  how=signalled
elif mkfifo pipe 2>refused; then
  # Through a pipe, since `>/dev/stderr` in the job would empty a plain file.
  (trap '' TERM; cat >>output || cat >/dev/null) <pipe &
  copier=$!
  if command -v setsid; then apart=setsid; else set -m; fi
  (trap - INT QUIT; exec $apart sh job "$folder") >pipe 2>&1 <stdin &
  job=$!
  set +m
  if [ -n "$how" ]; then end_job; elif [ "$timeout" != 0 ]; then set_alarm "$timeout" ALRM; fi
  wait "$job"
  code=$?
  trap '' TERM ALRM
  [ -z "$alarm" ] || kill -USR2 "$alarm"
  if [ -n "$how" ]; then
    # The signal ended the wait, so that code was not the job's.
    wait "$job"
    again=$?
    [ "$again" = 127 ] || code=$again
  fi

  # A process that the job left behind may hold the pipe for good. It goes on, unheard.
  trap 'is_held=yes' USR1
  set_alarm 1 USR1
  wait "$copier"
  trap '' USR1
  kill -USR2 "$alarm"
  if [ -n "${is_held-}" ] && find_family "$copier"; then
    exec 3<>pipe 4<pipe 3>&-
    cat <&4 >/dev/null &
    kill -KILL $family
  fi
fi

[ -f stop ] && case $how in signalled*) how=stopped${how#signalled} ;; esac
times >times
ended=$(date +%s)
# On a full disk the end waits for room.
until echo "$ended $code ${how:-exited}" >exit; do
  [ -d "$folder" ] || break
  sleep 5
done
exit "$code"
