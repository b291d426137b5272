<?xml version="1.0" encoding="utf-8"?>
<testsuites failures="4" errors="0" skipped="0" tests="4" time="2.31" name="modernize">
  <testsuite failures="4" errors="0" skipped="0" tests="4" time="2.31" name="bundle">
    <properties>
      <property name="verdict" value="fail" />
      <property name="seed" value="2" />
      <property name="budget" value="40 cases for each operation" />
      <property name="cases" value="39" />
      <property name="legacy.sha256" value="0b044e98d1f2226c5dd5933ccb96d61df3b8416950e1eb694f326840bc110b93" />
      <property name="modern.sha256" value="2355738646d212db9467d436cb26e02e4dc208c0c3a8a27ffb9c665a9ea2d82b" />
    </properties>
    <testcase classname="bundle.operations" name="fee" file="modern/fees.py">
      <failure message="fee: result: 40 against 41" type="content">Finding 76ce91 (content) in fee
  input: weight = 0, zone = "far"
  result: 40 against 41
  breaks BR-993a8d: Set total to weight * 3.
    Where `weight &lt;= 200`, make `result == (weight * 3 + 40 if zone == 'far' else weight * 3)` hold. The port gave result = 41, and the legacy side result = 40. See fees.py:2.
  breaks BR-1d05ac: When zone == 'far', add 40 to total.
    Where `zone == 'far'`, make `result == (weight * 3 + 40 if weight &lt;= 200 else weight * 3 + 40 + 7)` hold. The port gave result = 41, and the legacy side result = 40. See fees.py:3-4.
  breaks BR-d79c0b: When weight &gt; 200, add 7 to total.
    Where `weight &gt; 200`, make `result == (weight * 3 + 40 if zone == 'far' else weight * 3) + 7` hold. The port gave result = 651, and the legacy side result = 650. See fees.py:5-6.
  look at legacy: fees.py:3-4  zone == "far" (true)
  look at legacy: fees.py:1-7  def fee
  look at modern: fees.py:3-4  zone == "far" (true)
  look at modern: fees.py:1-7  def fee
  replay: modernize replay . .modernize/findings/76ce91.json --sandbox local</failure>
    </testcase>
    <testcase classname="bundle.rules" name="BR-993a8d">
      <failure message="The port breaks this rule: Set total to weight * 3.">Finding 76ce91</failure>
    </testcase>
    <testcase classname="bundle.rules" name="BR-1d05ac">
      <failure message="The port breaks this rule: When zone == 'far', add 40 to total.">Finding 76ce91</failure>
    </testcase>
    <testcase classname="bundle.rules" name="BR-d79c0b">
      <failure message="The port breaks this rule: When weight &gt; 200, add 7 to total.">Finding 76ce91</failure>
    </testcase>
    <system-out>FAIL: 1 finding in 39 cases.</system-out>
  </testsuite>
</testsuites>
