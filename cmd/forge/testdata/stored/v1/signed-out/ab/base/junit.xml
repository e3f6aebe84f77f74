<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="forge" tests="4" failures="4" errors="0" time="1.168">
  <testsuite name="save" tests="4" failures="4" errors="0" time="1.168">
    <testcase name="save.none.0" classname="save" time="0.367">
      <failure type="failed" message="wanted at least one POST /save; none matched; the browser sent no POST request">wanted at least one POST /save; none matched; the browser sent no POST request</failure>
    </testcase>
    <testcase name="save.none.1" classname="save" time="0.293">
      <failure type="failed" message="wanted at least one POST /save; none matched; the browser sent no POST request">wanted at least one POST /save; none matched; the browser sent no POST request</failure>
    </testcase>
    <testcase name="save.none.2" classname="save" time="0.238">
      <failure type="failed" message="wanted at least one POST /save; none matched; the browser sent no POST request">wanted at least one POST /save; none matched; the browser sent no POST request</failure>
    </testcase>
    <testcase name="save.none.3" classname="save" time="0.270">
      <failure type="failed" message="wanted at least one POST /save; none matched; the browser sent no POST request">wanted at least one POST /save; none matched; the browser sent no POST request</failure>
    </testcase>
  </testsuite>
</testsuites>
