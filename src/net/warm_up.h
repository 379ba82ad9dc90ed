#pragma once

struct loop;

/*
 * Soon starts the HTTP and WebSocket libraries, which takes milliseconds. It is optional: for a
 * caller that has something else to wait for, and will need them straight afterwards.
 */
void net_warm_up(struct loop *loop);
