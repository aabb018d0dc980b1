# Times the stages of ./run.

# stage NAME COMMAND...: runs the command and prints how long it took. If TRILUME_STAGE_TIMES names a
# file, the line is added to that too.
stage() {
  local name=$1 start=$SECONDS
  shift
  "$@"
  print_time "$name" $((SECONDS - start)) | tee -a "${TRILUME_STAGE_TIMES:-/dev/null}"
}

print_time() { printf '== %-28s %3d min %02d s\n' "$1" $(($2 / 60)) $(($2 % 60)); }
