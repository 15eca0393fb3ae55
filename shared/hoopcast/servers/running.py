from hoopcast.servers.sharing import with_local_servers

__all__ = ["with_local_servers"]
