"""Calls a server from a transformation. The server is the job's own, on the loopback address."""

from common import *

spark = session("webhook")
import socket

server = socket.create_server(("127.0.0.1", 0), backlog=64)
address = server.getsockname()


def post(numbers):
    with socket.create_connection(address) as connection:
        connection.sendall(repr(list(numbers)).encode())
    yield 1


print("batches:", spark.sparkContext.range(0, 40, 1, 2).mapPartitions(post).sum())
