#include "net/warm_up.h"

#include "net/transport/dial.h"
#include "net/transport/framer.h"

void net_warm_up(struct loop *loop)
{
	dial_warm_up(loop);
	framer_warm_up(loop);
}
