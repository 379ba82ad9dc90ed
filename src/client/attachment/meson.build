client_sources += files('attachment.c', 'echo.c')
