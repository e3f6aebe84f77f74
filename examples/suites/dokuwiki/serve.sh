#!/bin/sh
# Serves Debian's DokuWiki on 127.0.0.1:$1, with settings and pages of its own in a
# temporary folder, which forge removes after the trial. The system's wiki is not
# touched.
set -eu
WIKI=$(mktemp -d)
export WIKI
cd "$WIKI"
mkdir -p conf data/attic data/cache data/index data/locks data/log data/media data/media_attic \
	data/media_meta data/meta data/pages data/tmp

cat >conf/local.php <<'END'
<?php
$conf['title'] = 'Team handbook';
$conf['savedir'] = getenv('WIKI') . '/data';
$conf['useacl'] = 1;
$conf['superuser'] = '@admin';
$conf['license'] = '';
$conf['dnslookups'] = 0;
$conf['compress'] = 0;
END
printf '*\t@ALL\t1\n*\t@user\t8\n' >conf/acl.auth.php
# Everyone's password is handbook-demo.
hash=$(printf handbook-demo | sha1sum | cut -d' ' -f1)
cat >conf/users.auth.php <<END
admin:$hash:Administrator:admin@example.com:admin,user
editor:$hash:Editor:editor@example.com:user
intern:$hash:Summer Intern:intern@example.com:user
END

printf '====== Team handbook ======\n\n  * [[office|Office hours]]\n  * [[travel|Travel rules]]\n' >data/pages/start.txt
printf '====== Office hours ======\n\nThe office opens at 9:00.\n' >data/pages/office.txt
printf '====== Travel rules ======\n\nTake the train where you can.\n' >data/pages/travel.txt

# PHP's server runs this before each page. Returning false lets the page itself run.
cat >router.php <<'END'
<?php
// Left to itself, PHP's server has the browser fetch every icon anew for each page.
$types = ['png' => 'png', 'gif' => 'gif', 'svg' => 'svg+xml'];
$type = $types[pathinfo($_SERVER['SCRIPT_FILENAME'], PATHINFO_EXTENSION)] ?? '';
if ($type) {
	header("Content-Type: image/$type");
	header('Cache-Control: max-age=3600');
	readfile($_SERVER['SCRIPT_FILENAME']);
	return true;
}
define('DOKU_CONF', getenv('WIKI') . '/conf/');
$config_cascade = [];
return false;
END

exec php -d "session.save_path=$WIKI" -d display_errors=0 -S "127.0.0.1:$1" -t /usr/share/dokuwiki router.php
