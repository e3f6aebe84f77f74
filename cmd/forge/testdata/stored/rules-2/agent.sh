# Asks the model for a title, and adds the note.
read -r task
ref() { grep -o "\"ref\":\"[^\"]*\"[^{}]*\"name\":\"$1\"" <<<"$task" | head -n 1 | cut -d '"' -f 4; }
act() { echo "$1"; read -r _; }
address=${OPENAI_BASE_URL#http://} body='{"model":"m","messages":[{"role":"user","content":"Which title?"}]}'
host=${address%%/*}
exec 3<>"/dev/tcp/${host/://}"
printf 'POST /%s/chat/completions HTTP/1.0\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %s\r\n\r\n%s' \
  "${address#*/}" "$host" "$OPENAI_API_KEY" "${#body}" "$body" >&3
grep -q 'Buy milk' <&3 || exit 1
act "{\"action\":\"type\",\"ref\":\"$(ref Title)\",\"text\":\"Buy milk\"}"
act "{\"action\":\"click\",\"ref\":\"$(ref 'Add note')\"}"
act '{"action":"finish","success":true,"answer":"Added"}'
