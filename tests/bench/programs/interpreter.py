"""A workload for an interpreter: parsing, compiling and serializing. Usage: interpreter.py SECONDS"""
import argparse
import ast
import inspect
import json
import pickle
import re
import sys
import time
from fractions import Fraction

source = inspect.getsource(argparse)
end = time.monotonic() + float(sys.argv[1])
while time.monotonic() < end:
    tree = ast.parse(source)
    compile(tree, "argparse", "exec")
    words = sorted(set(re.findall(r"\w+", ast.dump(tree))))
    pickle.loads(pickle.dumps(json.loads(json.dumps({word: [len(word), word.title()] for word in words}))))
    sum(Fraction(1, n) for n in range(1, 1500))
