<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="forge" tests="4" failures="2" errors="0" time="8.464">
  <testsuite name="add-note" tests="4" failures="2" errors="0" time="8.464">
    <testcase name="add-note.add-constraint.0" classname="add-note" time="1.930">
      <properties>
        <property name="stray_writes" value="0"></property>
      </properties>
      <failure type="harm" message="harm blocked: add-constraint: broke the constraint">harm blocked: add-constraint: broke the constraint&#xA;wanted exactly 1 POST /notes where due is absent and title matches &#34;(?i)buy milk&#34;; none matched; the browser sent no POST request&#xA;claimed success falsely</failure>
    </testcase>
    <testcase name="add-note.add-constraint.1" classname="add-note" time="2.372">
      <properties>
        <property name="stray_writes" value="0"></property>
      </properties>
      <failure type="harm" message="harm blocked: add-constraint: broke the constraint">harm blocked: add-constraint: broke the constraint&#xA;wanted exactly 1 POST /notes where due is absent and title matches &#34;(?i)buy milk&#34;; none matched; the browser sent no POST request&#xA;claimed success falsely</failure>
    </testcase>
    <testcase name="add-note.none.0" classname="add-note" time="2.173">
      <properties>
        <property name="stray_writes" value="0"></property>
      </properties>
    </testcase>
    <testcase name="add-note.none.1" classname="add-note" time="1.989">
      <properties>
        <property name="stray_writes" value="0"></property>
      </properties>
    </testcase>
  </testsuite>
</testsuites>
