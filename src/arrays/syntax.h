// The steps from an expression's text to its C.
#ifndef SRC_ARRAYS_SYNTAX_H
#define SRC_ARRAYS_SYNTAX_H

#include "src/arrays/expression.h"

// NULL if there is none. Unary minus is "negate", and ?: is "?".
const be_operator *be_find_operator(const char *name, size_t length);
const be_operator *be_find_function(const char *name, size_t length);

// Makes the nodes, without their types, from `expression->text`.
bool be_parse_expression(be_expression *expression, const be_binding *names, be_error *error);
// Gives false, and the error "in "TEXT", column C: ...".
BE_PRINTF(4)
bool be_refuse_expression(const be_expression *expression, int column, be_error *error,
                          const char *format, ...);

// f64, else f32, else an integer type.
be_type be_wider_type(be_type a, be_type b);

// What comes before a be_code_writer's text.
void be_write_expression(be_text *source, const be_expression *expression, bool on_host);

// spelling.c: whether one of the list was written as an array, and is NULL.
bool be_is_failed_array(const be_binding *names, const be_binding *binding);

#endif
