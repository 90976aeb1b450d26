"""The MCP server on stdio. It holds no state: every call goes to the daemon."""
