/* The entry point, for programs that link the extension statically:
 *
 *   sqlite3_auto_extension((void (*)(void))sqlite3_parquet_init);
 */
#ifndef SQLITE_PARQUET_INIT_H
#define SQLITE_PARQUET_INIT_H

#include <sqlite3.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef _WIN32
__attribute__((visibility("default")))
#elif defined(SQLITE_PARQUET_VERSION) /* Only the extension's own build defines it. */
__declspec(dllexport)
#endif
int sqlite3_parquet_init(sqlite3* db, char** error_message, const sqlite3_api_routines* api);

#ifdef __cplusplus
}
#endif

#endif
