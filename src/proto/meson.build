proto_needs = [base_dep, jansson, liblz4]
proto_lib = static_library(
  'proto',
  'asciicast_read.c',
  'asciicast_write.c',
  'bucket.c',
  'process_list.c',
  'entry.c',
  'events.c',
  'frame.c',
  'job.c',
  'json.c',
  'lines.c',
  'network.c',
  'lz4_message.c',
  'proc_text.c',
  'settings.c',
  'settings_edit.c',
  'target.c',
  'timestamp.c',
  dependencies: proto_needs,
)
proto_dep = declare_dependency(link_with: proto_lib, dependencies: proto_needs)
