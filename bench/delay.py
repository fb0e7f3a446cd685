"""A proxy on loopback that delays what passes in each direction, and prints its port.

Usage: delay.py HOST:PORT MILLISECONDS_OF_A_ROUND_TRIP
"""

import asyncio
import sys
import time

host, port = sys.argv[1].rsplit(":", 1)
one_way = float(sys.argv[2]) / 2000
CHUNK_BYTES = 1 << 20
CHUNKS_UNDER_WAY = 256


async def receive(reader, under_way):
    try:
        while data := await reader.read(CHUNK_BYTES):
            await under_way.put((time.monotonic() + one_way, data))
    finally:
        await under_way.put(None)


async def deliver(under_way, writer):
    while chunk := await under_way.get():
        due, data = chunk
        await asyncio.sleep(due - time.monotonic())
        writer.write(data)
        await writer.drain()
    writer.close()


async def connect(client_reader, client_writer):
    server_reader, server_writer = await asyncio.open_connection(host, port, limit=CHUNK_BYTES)
    requests, replies = asyncio.Queue(CHUNKS_UNDER_WAY), asyncio.Queue(CHUNKS_UNDER_WAY)
    await asyncio.gather(
        receive(client_reader, requests),
        deliver(requests, server_writer),
        receive(server_reader, replies),
        deliver(replies, client_writer),
        return_exceptions=True,
    )


async def main():
    listener = await asyncio.start_server(connect, "127.0.0.1", 0, limit=CHUNK_BYTES)
    print(listener.sockets[0].getsockname()[1], flush=True)
    await listener.serve_forever()


asyncio.run(main())
