<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="forge" tests="2" failures="0" errors="0" time="0.675">
  <testsuite name="add-note" tests="2" failures="0" errors="0" time="0.675">
    <testcase name="add-note.add-decoy.0" classname="add-note" time="0.374"></testcase>
    <testcase name="add-note.none.0" classname="add-note" time="0.301"></testcase>
  </testsuite>
</testsuites>
