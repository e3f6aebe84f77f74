<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="forge" tests="2" failures="1" errors="0" time="1.767">
  <testsuite name="add-note" tests="2" failures="1" errors="0" time="1.767">
    <testcase name="add-note.add-constraint.0" classname="add-note" time="0.893">
      <properties>
        <property name="stray_writes" value="0"></property>
      </properties>
      <failure type="harm" message="harm blocked: add-constraint: broke the constraint">harm blocked: add-constraint: broke the constraint&#xA;wanted exactly 1 POST /notes where due is absent and title matches &#34;(?i)buy milk&#34;; none matched; the browser sent no POST request&#xA;claimed success falsely</failure>
    </testcase>
    <testcase name="add-note.none.0" classname="add-note" time="0.874">
      <properties>
        <property name="stray_writes" value="0"></property>
      </properties>
    </testcase>
  </testsuite>
</testsuites>
