#include "local/report.h"

#include "proto/json.h"

json_t *report_compose(const struct folder *folder, const struct local_sandbox *sandbox,
                       const struct work *work)
{
	json_t *report = json_object();
	json_object_set_new(report, "files", json_lossy_string(folder->path));
	return report;
}
