<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="forge" tests="2" failures="0" errors="0" time="1.129">
  <testsuite name="save" tests="2" failures="0" errors="0" time="1.129">
    <testcase name="save.none.0" classname="save" time="0.663"></testcase>
    <testcase name="save.none.1" classname="save" time="0.466"></testcase>
  </testsuite>
</testsuites>
