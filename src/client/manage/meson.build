client_sources += files('data_loss.c', 'lifetime.c', 'manage.c')
