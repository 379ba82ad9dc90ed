foreach name : ['copy_mode', 'dialogs', 'diff_text', 'dropped_paths', 'layout', 'line_editor', 'list_view', 'theme']
  test(
    'tui-' + name,
    executable('test_' + name, 'test_@0@.c'.format(name), 'typist.c', dependencies: [tui_dep, test_dep]),
    suite: 'unit',
  )
endforeach
