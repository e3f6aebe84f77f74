#!/bin/sh
# Stands in for Chrome. It passes its launch on to forge, and lives as long as that does.
# A flag that is not read here has no effect, so none can take the browser off the proxy.
launches=@LAUNCHES@
PATH=/usr/bin:/bin:$PATH

wants= pipe= port= profile= address= no_window=
for word; do
	case $word in
	--version | --product-version | --no-chromedriver) wants=${word#--} ;;
	--remote-debugging-pipe*) pipe=yes ;;
	--remote-debugging-port=*) port=${word#*=} ;;
	--user-data-dir=*) profile=${word#*=} ;;
	--no-startup-window) no_window=yes ;;
	--app=*) address=${word#*=} ;;
	-*) ;;
	*) address=$word ;;
	esac
done

# forge writes to "out" and reads "in". Until it answers, 7 keeps "out" from ending.
own=$launches/$$
mkfifo "$own.in" "$own.out" || exit 1
exec 5<>"$own.in" 7<>"$own.out" 6<"$own.out"
echo $$ >"$launches/requests"
printf '%s\0' "$0" "$wants" "$pipe" "$port" "$profile" "$address" "$no_window" >&5
read -r status reply <&6
exec 7>&-
rm -f "$own.in" "$own.out"

case $status in
print) echo "$reply" && exit ;;
fail) echo "$reply" >&2 && exit 1 ;;
esac

if [ -n "$port" ]; then
	socket=${reply#ws://127.0.0.1:}
	if [ -n "$profile" ]; then
		mkdir -p "$profile"
		printf '%s\n/%s' "${socket%%/*}" "${socket#*/}" >"$profile/DevToolsActivePort"
	fi
	printf '\nDevTools listening on %s\n' "$reply" >&2
fi
if [ -z "$pipe" ]; then
	exec cat <&6
fi
cat <&3 >&5 2>&- 4>&- 6<&- &
exec 5>&-
cat <&6 >&4
kill $! 2>&-
exit 0
