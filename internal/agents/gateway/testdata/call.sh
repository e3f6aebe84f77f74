# call MODEL [BASE_URL PATH] asks a model, and succeeds if the status is 200.
call() {
  local url=${2:-$OPENAI_BASE_URL} body="{\"model\":\"$1\"}"
  url=${url#http://}
  local host=${url%%/*}
  exec 3<>"/dev/tcp/${host/://}"
  printf 'POST /%s HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s' \
    "${url#*/}${3:-/chat/completions}" "$OPENAI_API_KEY" ${#body} "$body" >&3
  [[ $(cat <&3) == 'HTTP/1.0 200'* ]]
}

# say ANSWER [SUCCESS] finishes the trial of a stdio agent.
say() { echo "{\"action\":\"finish\",\"answer\":\"$1\",\"success\":${2:-true},\"usage\":{\"requests\":99}}"; }
