#!/bin/sh
# Stands in for Selenium Manager, and downloads nothing.
here=${0%/*}

fail() {
	echo '{"logs": [], "result": {"code": 69, "message": "'"$1"'"}}'
	exit 69
}

case " $* " in
*" --browser chrome "*) ;;
*) fail "a trial's browser is Chrome; use webdriver.Chrome()" ;;
esac
if [ ! -e "$here/chromedriver" ]; then
	fail "$("$here/chrome" --no-chromedriver)"
fi
echo '{"logs": [], "result": {"code": 0, "message": "", "driver_path": "'"$here"'/chromedriver", "browser_path": "'"$here"'/chrome"}}'
