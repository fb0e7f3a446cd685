"""Compares a lake in MinIO with its database, through Spark. Usage: iceberg_readers.py DATABASE_URL LAKE JAR..."""

import os
import sys
from collections import Counter
from datetime import datetime

import psycopg
from psycopg import sql
from pyspark.sql import SparkSession
from pyspark.sql.types import ArrayType, StringType

TABLES = """
    select n.nspname, c.relname, array(select attname::text from pg_attribute
        where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum)
    from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where c.relkind in ('r', 'p') and not c.relispartition and n.nspname !~ '^(pg_|information_schema$)'
    order by 1, 2
"""


def session(jars):
    return (
        SparkSession.builder.master("local[2]")
        .config("spark.ui.enabled", "false")
        .config("spark.driver.extraClassPath", os.pathsep.join(jars))
        .config("spark.hadoop.fs.s3.impl", "org.apache.hadoop.fs.s3a.S3AFileSystem")
        .config("spark.hadoop.fs.s3a.endpoint", os.environ["AWS_ENDPOINT_URL"])
        .config("spark.hadoop.fs.s3a.endpoint.region", os.environ["AWS_REGION"])
        .config("spark.hadoop.fs.s3a.path.style.access", "true")
        .getOrCreate()
    )


def selected(field):
    """A string in the lake is PostgreSQL's text of the value."""
    column = sql.Identifier(field.name)
    if isinstance(field.dataType, StringType):
        return sql.SQL("case when num_nulls({0}) = 0 then format('%s', {0}) end").format(column)
    if isinstance(field.dataType, ArrayType) and isinstance(field.dataType.elementType, StringType):
        return sql.SQL("{}::text[]").format(column)
    return column


def comparable(value):
    """Spark gives an instant without its zone, which is UTC on both sides."""
    if isinstance(value, (list, tuple)):
        return tuple(map(comparable, value))
    if isinstance(value, datetime):
        return value.replace(tzinfo=None)
    return "NaN" if value != value else value


def difference(database, table, name, columns):
    if table.columns != columns:
        return f"has the columns {table.columns}, and not {columns}"

    query = sql.SQL("select {} from {}").format(sql.SQL(", ").join(map(selected, table.schema)), name)
    expected = Counter(map(comparable, database.execute(query, binary=True)))
    found = Counter(map(comparable, table.collect()))
    if found != expected:
        return f"lacks {list(expected - found)[:2]}, and has too many of {list(found - expected)[:2]}"
    return None


def main(url, lake, *jars):
    spark = session(jars)
    differences = {}
    with psycopg.connect(url, options="-c timezone=UTC") as database:
        for schema, name, columns in database.execute(TABLES).fetchall():
            table = spark.read.format("iceberg").load(f"{lake}/{schema}/{name}")
            differences[f"{schema}.{name}"] = difference(database, table, sql.Identifier(schema, name), columns)

    wrong = {table: found for table, found in differences.items() if found}
    for table, found in wrong.items():
        print(" ", table, found)
    print(f"  Spark {spark.version} finds {len(differences) - len(wrong)} of {len(differences)} tables equal.")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
