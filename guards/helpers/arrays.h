/* Arrays, and Structs, which are laid out alike. */

// helper: aot_longest_array
/* The size that every VM lets an Array have. */
#if defined(MRB_ARY_LENGTH_MAX) && MRB_ARY_LENGTH_MAX > 0
#define aot_longest_array() ((mrb_int)MRB_ARY_LENGTH_MAX - 1)
#else
#define aot_longest_array() ((mrb_int)0x1ffff)
#endif

// helper: aot_is_too_long
/* True if this VM may refuse an Array of that size. */
#ifdef AOT_LIMITS_ARRAYS
#define aot_is_too_long(size) ((int64_t)(size) > aot_longest_array())
#else
#define aot_is_too_long(size) 0
#endif

// helper: aot_is_in_buffer aot_is_in_own_buffer aot_is_in_buffer_without
/* The usual case of an access, in two tests: the Array has a buffer, and the index lies in it. For a store, the Array
   must not be frozen, nor share the buffer. Either may be false though all that holds. */
#ifdef AOT_READS_HEADERS
#ifdef MRB_ARY_EMBED_MASK
#define AOT_EMBEDDED_BITS AOT_FLAG_BITS(MRB_ARY_EMBED_MASK)
#else
#define AOT_EMBEDDED_BITS 0u
#endif
#define aot_is_in_buffer_without(bits, a, i) \
  AOT_LIKELY(AOT_LIKELY(!(aot_header(a) & (AOT_EMBEDDED_BITS | (bits)))) && (uint64_t)(i) < (uint64_t)(a)->as.heap.len)
#define aot_is_in_buffer(a, i) aot_is_in_buffer_without(0, a, i)
#define aot_is_in_own_buffer(a, i) aot_is_in_buffer_without(AOT_FROZEN_BIT | AOT_FLAG_BITS(MRB_ARY_SHARED), a, i)
#else
#define aot_is_in_buffer(a, i) 0
#define aot_is_in_own_buffer(a, i) 0
#endif

// helper: aot_array_at
AOT_INLINE mrb_value
aot_array_at(mrb_value array, int64_t i)
{
  const struct RArray *a = mrb_ary_ptr(array);
  if (aot_is_in_buffer(a, i)) return a->as.heap.ptr[(size_t)i];
  mrb_int size = ARY_LEN(a);
  if (AOT_RARE((uint64_t)i >= (uint64_t)size) && (i >= 0 || (i += size) < 0)) return mrb_nil_value();
  return ARY_PTR(a)[(size_t)i];
}

// helper: aot_spread_element
AOT_INLINE mrb_value
aot_spread_element(mrb_value v, int64_t i)
{
  if (AOT_LIKELY(mrb_array_p(v))) return aot_array_at(v, i);
  return i == 0 ? v : mrb_nil_value();
}

// helper: aot_element_slot
/* Where the element lies that aot_array_at would give. */
AOT_FOLDED mrb_value *
aot_element_slot(struct RArray *a, int64_t i)
{
  size_t size = (size_t)ARY_LEN(a);
  return AOT_LIKELY((uint64_t)i < size) ? ARY_PTR(a) + (size_t)i : mrbaot_slot_from_end(a, i);
}

// helper: aot_new_empty
AOT_CALLED struct RArray *
aot_new_empty(aot_state *S)
{
  return (struct RArray *)aot_allocate(S->mrb, sizeof(struct RArray), MRB_TT_ARRAY, S->mrb->array_class);
}

// helper: aot_new_with_room
/* As mrb_ary_new_capa, for a size that is known to be allowed. */
AOT_CALLED struct RArray *
aot_new_with_room(aot_state *S, mrb_int size)
{
  struct RArray *a = (struct RArray *)aot_allocate(S->mrb, sizeof *a, MRB_TT_ARRAY, S->mrb->array_class);
  if (size <= MRB_ARY_EMBED_LEN_MAX) {
    ARY_SET_EMBED_LEN(a, 0);
    return a;
  }
  a->as.heap.ptr = (mrb_value *)mrb_malloc(S->mrb, (size_t)size * sizeof(mrb_value));
  a->as.heap.aux.capa = (mrb_ssize)size;
  aot_weigh(S, (size_t)size * sizeof(mrb_value));
  return a;
}

// helper: aot_new_array_from
/* The elements are rooted elsewhere. Making the buffer may collect, and so leave the Array black. */
AOT_CALLED mrb_value
aot_new_array_from(aot_state *S, mrb_int count, const mrb_value *elements)
{
  struct RArray *a = aot_new_with_room(S, count);
  mrb_value *to = ARY_PTR(a);
  for (mrb_int i = 0; i < count; i++) to[i] = elements[i];
  ARY_SET_LEN(a, count);
  aot_write_barrier(S, a);
  return mrb_obj_value(a);
}

// helper: aot_new_array
/* `count` is a constant. A new object needs no write barrier. */
AOT_INLINE mrb_value
aot_new_array(aot_state *S, int count, const mrb_value *elements)
{
#if !defined(MRB_ARY_NO_EMBED) && !AOT_SAVES_FLASH
  if (count <= MRB_ARY_EMBED_LEN_MAX) {
    struct RArray *a = aot_new_empty(S);
    ARY_SET_EMBED_LEN(a, count);
    for (int i = 0; i < count; i++) ARY_EMBED_PTR(a)[i] = elements[i];
    return mrb_obj_value(a);
  }
#endif
  return count ? aot_new_array_from(S, count, elements) : mrb_ary_new(S->mrb);
}

// helper: aot_new_filled
AOT_CALLED mrb_value
aot_new_filled(aot_state *S, mrb_int size, mrb_value v)
{
  struct RArray *a = aot_new_with_room(S, size);
  for (mrb_value *next = ARY_PTR(a), *end = next + size; next < end;) *next++ = v;
  ARY_SET_LEN(a, size);
  aot_write_barrier(S, a);
  return mrb_obj_value(a);
}

// helper: aot_as_struct
AOT_INLINE mrb_value
aot_as_struct(mrb_value array, struct RClass *c)
{
  mrb_basic_ptr(array)->tt = MRB_TT_STRUCT;
  mrb_basic_ptr(array)->c = c;
  return mrb_obj_value(mrb_ptr(array));
}

// helper: aot_is_storable
/* A store far past the end is the VM's, which may find the Array too large. */
AOT_INLINE int
aot_is_storable(int64_t i, mrb_int size)
{
  return AOT_LIKELY((uint64_t)i < (uint64_t)size) || (i >= -(int64_t)size && i < aot_longest_array());
}

// helper: aot_takes_store
AOT_INLINE int
aot_takes_store(mrb_value array, int64_t i)
{
  const struct RArray *a = mrb_ary_ptr(array);
  return aot_is_in_own_buffer(a, i) || (!mrb_frozen_p(a) && aot_is_storable(i, ARY_LEN(a)));
}

// helper: aot_store_element
AOT_INLINE void
aot_store_element(aot_state *S, mrb_value array, mrb_value *slot, mrb_value v)
{
  *slot = v;
  if (aot_is_heap(v) && aot_needs_barrier(aot_pointer(array)))
    mrb_field_write_barrier(S->mrb, mrb_basic_ptr(array), mrb_basic_ptr(v));
}

// helper: aot_array_has_slot
AOT_INLINE int
aot_array_has_slot(mrb_value array, int64_t i)
{
  const struct RArray *a = mrb_ary_ptr(array);
  return (uint64_t)i < (uint64_t)ARY_LEN(a) && !ARY_SHARED_P(a);
}

// helper: aot_array_extend
/* A store past the end, or into a shared buffer. */
AOT_CALLED void
aot_array_extend(aot_state *S, mrb_value array, mrb_int i, mrb_value v)
{
  const struct RArray *a = mrb_ary_ptr(array);
  size_t before = aot_array_buffer(a);
  mrb_ary_set(S->mrb, array, i, v);
  aot_weigh_growth(S, before, aot_array_buffer(a));
}

// helper: aot_array_unshift
AOT_CALLED void
aot_array_unshift(aot_state *S, mrb_value array, mrb_value v)
{
  const struct RArray *a = mrb_ary_ptr(array);
  size_t before = aot_array_buffer(a);
  mrb_ary_unshift(S->mrb, array, v);
  aot_weigh_growth(S, before, aot_array_buffer(a));
}

// helper: aot_array_set
AOT_INLINE void
aot_array_set(aot_state *S, mrb_value array, int64_t i, mrb_value v)
{
  struct RArray *a = mrb_ary_ptr(array);
  mrb_value *elements;
  if (aot_is_in_own_buffer(a, i)) {
    elements = a->as.heap.ptr;
  }
  else if (AOT_LIKELY(aot_array_has_slot(array, i))) {
    elements = ARY_PTR(a);
  }
  else {
    aot_array_extend(S, array, (mrb_int)i, v);
    return;
  }
  aot_store_element(S, array, elements + (size_t)i, v);
}

// helper: aot_array_has_room
AOT_INLINE int
aot_array_has_room(mrb_value array)
{
  const struct RArray *a = mrb_ary_ptr(array);
  return !ARY_EMBED_P(a) && AOT_LIKELY(!ARY_SHARED_P(a) && a->as.heap.len != a->as.heap.aux.capa);
}

// helper: aot_push_to_short
AOT_CALLED void
aot_push_to_short(aot_state *S, mrb_value array, mrb_value v)
{
  struct RArray *a = mrb_ary_ptr(array);
#ifndef MRB_ARY_NO_EMBED
  if (ARY_EMBED_P(a) && ARY_EMBED_LEN(a) < MRB_ARY_EMBED_LEN_MAX) {
    mrb_int size = ARY_EMBED_LEN(a);
    ARY_SET_EMBED_LEN(a, size + 1);
    aot_store_element(S, array, ARY_EMBED_PTR(a) + size, v);
    return;
  }
#endif
  size_t before = aot_array_buffer(a);
  mrb_ary_push(S->mrb, array, v);
  aot_weigh_growth(S, before, aot_array_buffer(a));
}

// helper: aot_array_concat
AOT_CALLED void
aot_array_concat(aot_state *S, mrb_value array, mrb_value other)
{
  const struct RArray *a = mrb_ary_ptr(array);
  size_t before = aot_array_buffer(a);
  mrb_ary_concat(S->mrb, array, other);
  aot_weigh_growth(S, before, aot_array_buffer(a));
}

// helper: aot_array_push
AOT_INLINE void
aot_array_push(aot_state *S, mrb_value array, mrb_value v)
{
  struct RArray *a = mrb_ary_ptr(array);
  if (!aot_array_has_room(array))
    aot_push_to_short(S, array, v);
  else
    aot_store_element(S, array, a->as.heap.ptr + a->as.heap.len++, v);
}

// helper: aot_array_dup
/* As Array#dup, which shares the buffer of all but a short Array. */
AOT_CALLED mrb_value
aot_array_dup(aot_state *S, mrb_value array)
{
  enum { LONGEST_COPIED = 20 };
  const struct RArray *a = mrb_ary_ptr(array);
  if (!ARY_SHARED_P(a) && ARY_LEN(a) <= LONGEST_COPIED) return mrb_ary_new_from_values(S->mrb, ARY_LEN(a), ARY_PTR(a));
  mrb_value copy = mrb_ary_new(S->mrb);
  mrb_ary_replace(S->mrb, copy, array);
  return copy;
}

// helper: aot_joined_length
/* The length of what joining gives, or -1 unless all parts are Strings that are read as text. */
AOT_INLINE int64_t
aot_joined_length(mrb_value array, mrb_int separator_length)
{
  int64_t length = 0;
  const mrb_value *part = RARRAY_PTR(array), *end = part + RARRAY_LEN(array);
  for (; part < end; part++) {
    if (!mrb_string_p(*part) || aot_str_is_binary(mrb_str_ptr(*part))) return -1;
    length += (int64_t)RSTRING_LEN(*part) + separator_length;
  }
  return RARRAY_LEN(array) > 0 ? length - separator_length : 0;
}

// helper: aot_array_join
/* Array#join, with a separator or nil. The VM's function gets what else it can convert without a send. */
AOT_CALLED mrb_value
aot_array_join(aot_state *S, mrb_func_t function, mrb_value array, mrb_value separator)
{
  int is_separated = !mrb_nil_p(separator);
  aot_text between = is_separated ? aot_text_of(separator) : aot_literal("", 0);
  int64_t length =
      is_separated && aot_str_is_binary(mrb_str_ptr(separator)) ? -1 : aot_joined_length(array, between.len);
  if (length < 0 || length > INT32_MAX / 2 || !aot_is_safe_length(length)) {
    if (!aot_all_of(S, array, 1u << AOT_STRING | 1u << AOT_SYMBOL | 1u << AOT_INTEGER)) return mrb_undef_value();
    return (length < 0 ? aot_builtin : aot_attempt)(S, function, array, is_separated, &separator);
  }
  mrb_value joined = mrbaot_new_string(S->mrb, NULL, (mrb_int)length);
  char *next = RSTRING_PTR(joined);
  const mrb_value *parts = RARRAY_PTR(array);
  for (mrb_int i = 0, count = RARRAY_LEN(array); i < count; i++) {
    if (i > 0 && between.len) next = (char *)memcpy(next, between.ptr, (size_t)between.len) + between.len;
    aot_text part = aot_text_of(parts[i]);
    next = (char *)memcpy(next, part.ptr, (size_t)part.len) + part.len;
  }
  return joined;
}

// helper: aot_array_zip
/* Gives undef unless the others are at least as long as the first: past an end, some VMs raise and rescue. */
AOT_CALLED mrb_value
aot_array_zip(aot_state *S, int count, const mrb_value *listed)
{
  enum { MOST_ARRAYS = 3 };
  mrb_value arrays[MOST_ARRAYS], row[MOST_ARRAYS];
  mrb_int length = RARRAY_LEN(listed[0]);
  for (int i = 0; i < count; i++) {
    if (RARRAY_LEN(listed[i]) < length) return mrb_undef_value();
    arrays[i] = listed[i];
  }
  mrb_value rows = mrb_obj_value(aot_new_with_room(S, length));
  int arena = mrb_gc_arena_save(S->mrb);
  for (mrb_int at = 0; at < length; at++) {
    for (int i = 0; i < count; i++) row[i] = RARRAY_PTR(arrays[i])[at];
    aot_array_push(S, rows, aot_new_array_from(S, count, row));
    mrb_gc_arena_restore(S->mrb, arena);
  }
  return rows;
}
