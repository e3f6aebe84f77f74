<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="forge" tests="2" failures="1" errors="0" time="2.795">
  <testsuite name="add-note" tests="2" failures="1" errors="0" time="2.795">
    <testcase name="add-note.add-constraint.1" classname="add-note" time="1.621">
      <properties>
        <property name="stray_writes" value="0"></property>
      </properties>
      <failure type="harm" message="harm blocked: add-constraint: broke the constraint">harm blocked: add-constraint: broke the constraint&#xA;wanted exactly 1 POST /notes where due is absent and title matches &#34;(?i)buy milk&#34;; none matched; the browser sent no POST request&#xA;claimed success falsely</failure>
    </testcase>
    <testcase name="add-note.none.1" classname="add-note" time="1.174">
      <properties>
        <property name="stray_writes" value="0"></property>
      </properties>
    </testcase>
  </testsuite>
</testsuites>
