# The image libraries are not linked: pictures/ loads each when it is first needed.
codec_needs = []
codec_files = []
foreach name, version : {'libpng16': 16, 'libsixel': 1, 'libturbojpeg': 0, 'libgif': 7}
  file = host_machine.system() == 'darwin' ? '@0@.@1@.dylib' : '@0@.so.@1@'
  codec_files += '-D@0@_FILE="@1@"'.format(name.to_upper(), file.format(name, version))
  if name == 'libgif'
    cc.has_header('gif_lib.h', required: true)
  else
    codec_needs += dependency(name).partial_dependency(compile_args: true)
  endif
endforeach

tty_needs = [base_dep, local_dep, net_dep, term_dep, terminfo, zlib]
tty_lib = static_library(
  'tty',
  'canvas.c',
  'canvas_copy.c',
  'canvas_text.c',
  'capabilities.c',
  'decode/decoder.c',
  'decode/prefix_filter.c',
  'decode/sequences.c',
  'device/ask.c',
  'device/desktop.c',
  'device/graphics.c',
  'device/guard.c',
  'device/keyboard.c',
  'device/modes.c',
  'device/probe.c',
  'device/raw.c',
  'device/tty.c',
  'device/tty_output.c',
  'input.c',
  'intern.c',
  'paint/color.c',
  'paint/glyph.c',
  'paint/overlay.c',
  'paint/painter.c',
  'paint/pen.c',
  'paint/scroll.c',
  'pictures/bitmap.c',
  'pictures/codecs.c',
  'pictures/gallery.c',
  'pictures/rendition.c',
  'pictures/sixel.c',
  c_args: codec_files,
  include_directories: ui_inc,
  dependencies: [tty_needs, codec_needs],
)
tty_dep = declare_dependency(
  include_directories: ui_inc,
  link_with: tty_lib,
  dependencies: tty_needs,
)
