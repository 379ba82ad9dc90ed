client_sources += files('alert_duty.c', 'checkpoint_duty.c', 'fleet.c', 'handover.c', 'mailbox.c', 'monitor.c')
