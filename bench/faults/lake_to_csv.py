"""Writes tables of a lake in MinIO to public.TABLE.csv, as pyiceberg reads them.

Usage: lake_to_csv.py ENDPOINT USER PASSWORD LAKE TABLE...
"""

import sys

import pyarrow.csv
from pyiceberg.table import StaticTable

endpoint, user, password, lake, *tables = sys.argv[1:]
store = {"s3.endpoint": endpoint, "s3.region": "us-east-1", "s3.access-key-id": user, "s3.secret-access-key": password}
for name in tables:
    rows = StaticTable.from_metadata(f"{lake}/public/{name}", store).scan().to_arrow()
    pyarrow.csv.write_csv(rows, f"public.{name}.csv")
