/* SPDX-License-Identifier: GPL-2.0 */
/* What main.c needs of a library to serve requests with. */
#ifndef BRTYPE_WORKLOADS_REQUESTS_BACKEND_H
#define BRTYPE_WORKLOADS_REQUESTS_BACKEND_H

#ifdef __cplusplus
extern "C" {
#endif

#define NR_REQUESTS 64

void prepare(void);
unsigned long respond(unsigned int request);

#ifdef __cplusplus
}
#endif

#endif /* BRTYPE_WORKLOADS_REQUESTS_BACKEND_H */
