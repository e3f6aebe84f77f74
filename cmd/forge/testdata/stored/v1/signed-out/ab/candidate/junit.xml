<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="forge" tests="4" failures="4" errors="0" time="1.114">
  <testsuite name="save" tests="4" failures="4" errors="0" time="1.114">
    <testcase name="save.none.0" classname="save" time="0.218">
      <failure type="failed" message="wanted at least one POST /save; none matched; the browser sent no POST request">wanted at least one POST /save; none matched; the browser sent no POST request</failure>
    </testcase>
    <testcase name="save.none.1" classname="save" time="0.326">
      <failure type="failed" message="wanted at least one POST /save; none matched; the browser sent no POST request">wanted at least one POST /save; none matched; the browser sent no POST request</failure>
    </testcase>
    <testcase name="save.none.2" classname="save" time="0.317">
      <failure type="failed" message="wanted at least one POST /save; none matched; the browser sent no POST request">wanted at least one POST /save; none matched; the browser sent no POST request</failure>
    </testcase>
    <testcase name="save.none.3" classname="save" time="0.253">
      <failure type="failed" message="wanted at least one POST /save; none matched; the browser sent no POST request">wanted at least one POST /save; none matched; the browser sent no POST request</failure>
    </testcase>
  </testsuite>
</testsuites>
