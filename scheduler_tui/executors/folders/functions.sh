# What the relay's shell can do on the far side, in the folder that holds the attempts' folders.
# They use the shell's own commands where they can, so that a look at 500 jobs starts no process.

# Text goes to a file through no argument list. In a Korn shell, printf may be a program.
if [ -n "${KSH_VERSION-}" ]; then
  put() { print -rn -- "$1"; }
else
  put() { printf %s "$1"; }
fi

# Whether process $2 is the watcher of attempt $1, and not a stranger that got its number.
is_watcher() {
  if [ -r /proc/self/cmdline ]; then
    words=
    while read -r word || [ -n "$word" ]; do words=$words$word word=; done <"/proc/$2/cmdline"
  else
    words=$(ps -ww -o args= -p "$2")
  fi
  case $words in *"$1"*) ;; *) return 1 ;; esac
}

# Whoever makes `won` first decides: the watcher starts the job, and this says that it never will.
fence() {
  [ -f "$1/won" ] || (set -C && echo never >"$1/won")
}

# With a second argument, it also asks whether the watcher lives, which only its own machine knows.
look() {
  if [ ! -d "$1" ]; then echo missing; return; fi
  if [ ! -f "$1/won" ] || ! read -r pid began <"$1/won"; then echo unclaimed; return; fi
  if [ "$pid" = never ]; then echo never; return; fi
  # In this order: a watcher writes `exit` before it ends.
  state=running
  [ -z "${2-}" ] || is_watcher "$1" "$pid" || state=abandoned
  if [ -f "$1/exit" ] && read -r ending <"$1/exit"; then state=ended; else ending=; fi
  # NFS gives a file's size from its cache until the file is opened.
  [ "$state" != ended ] || true <"$1/output"
  echo "$state $pid $began $ending"
}

# With a second argument, it also tells the watcher.
stop() {
  echo >"$1/stop"
  fence "$1"
  [ -n "${2-}" ] && read -r pid began <"$1/won" && is_watcher "$1" "$pid" && kill -TERM "$pid"
}
