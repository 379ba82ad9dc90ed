cli_sources += files(
  'allowed.c',
  'code_tool.c',
  'command_tool.c',
  'excerpt.c',
  'file_tools.c',
  'mcp.c',
  'sandbox_tools.c',
  'server.c',
  'session_tools.c',
  'tool_call.c',
  'tools.c',
  'transcript.c',
)
