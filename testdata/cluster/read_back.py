"""Prints as JSON what the formats' own libraries read in a .prom or .xml file."""
import json
import sys

import junitparser
from prometheus_client.parser import text_string_to_metric_families

path = sys.argv[1]
if path.endswith(".prom"):
    with open(path, encoding="utf-8", newline="") as file:
        families = text_string_to_metric_families(file.read())
    found = {f.name: [dict(s.labels, value=s.value) for s in f.samples] for f in families}
else:
    (suite,) = junitparser.JUnitXml.fromfile(path)
    stated = (suite.tests, suite.failures, suite.errors, suite.skipped)
    suite.update_statistics()
    assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped), stated
    found = {
        f"{c.classname}/{c.name}": "; ".join(f"{type(r).__name__}: {r.message}" for r in c.result) or "pass"
        for c in suite
    }
json.dump(found, sys.stdout)
