"""Imported once by the process that children are forked from, so that none of them pays for it."""

import gc

import clevercsv  # noqa: F401
import pandas.core.arrays.arrow.extension_types  # noqa: F401
import pyarrow as pa
import pyarrow.acero
import scipy.sparse  # noqa: F401

import evenhand.auditing.computation
import evenhand.auditing.drafting.suggest
import evenhand.report.work  # noqa: F401
from evenhand.ingest.formats import detect_encoding
from evenhand.server.settings import usable_cores

detect_encoding("Málaga".encode("cp1252"))
pa.set_cpu_count(usable_cores())
# A collection in a child would touch, and so copy, every page of these.
gc.freeze()
