/* Arrays and hashes. */

/* The size that every VM lets an Array have. */
#if defined(MRB_ARY_LENGTH_MAX) && MRB_ARY_LENGTH_MAX > 0
#define aot_longest_array() ((mrb_int)MRB_ARY_LENGTH_MAX - 1)
#else
#define aot_longest_array() ((mrb_int)0x1ffff)
#endif

/* True if this VM may refuse an Array of that size. */
#ifdef AOT_LIMITS_ARRAYS
#define aot_is_too_long(size) ((int64_t)(size) > aot_longest_array())
#else
#define aot_is_too_long(size) 0
#endif

AOT_INLINE mrb_value
aot_array_at(mrb_value array, int64_t i)
{
  const struct RArray *a = mrb_ary_ptr(array);
  mrb_int size = ARY_LEN(a);
  if (AOT_RARE((uint64_t)i >= (uint64_t)size) && (i >= 0 || (i += size) < 0)) return mrb_nil_value();
  return ARY_PTR(a)[(size_t)i];
}

AOT_CALLED mrb_value
aot_new_filled(aot_state *S, mrb_int size, mrb_value v)
{
  mrb_value list = mrb_ary_new_capa(S->mrb, size);
  struct RArray *a = mrb_ary_ptr(list);
  for (mrb_value *next = ARY_PTR(a), *end = next + size; next < end;) *next++ = v;
  ARY_SET_LEN(a, size);
  mrb_write_barrier(S->mrb, (struct RBasic *)a);
  return list;
}

AOT_INLINE mrb_value
aot_as_struct(mrb_value array, struct RClass *c)
{
  mrb_basic_ptr(array)->tt = MRB_TT_STRUCT;
  mrb_basic_ptr(array)->c = c;
  return mrb_obj_value(mrb_ptr(array));
}

/* A store far past the end is the VM's, which may find the Array too large. */
AOT_INLINE int
aot_is_storable(int64_t i, mrb_int size)
{
  return AOT_LIKELY((uint64_t)i < (uint64_t)size) || (i >= -(int64_t)size && i < aot_longest_array());
}

AOT_INLINE void
aot_store_element(aot_state *S, mrb_value array, mrb_value *slot, mrb_value v)
{
  *slot = v;
  if (aot_is_heap(v)) mrb_field_write_barrier(S->mrb, mrb_basic_ptr(array), mrb_basic_ptr(v));
}

AOT_INLINE int
aot_array_has_slot(mrb_value array, int64_t i)
{
  const struct RArray *a = mrb_ary_ptr(array);
  return (uint64_t)i < (uint64_t)ARY_LEN(a) && !ARY_SHARED_P(a);
}

AOT_INLINE void
aot_array_set(aot_state *S, mrb_value array, int64_t i, mrb_value v)
{
  if (AOT_RARE(!aot_array_has_slot(array, i)))
    mrb_ary_set(S->mrb, array, (mrb_int)i, v);
  else
    aot_store_element(S, array, RARRAY_PTR(array) + (size_t)i, v);
}

AOT_INLINE int
aot_array_has_room(mrb_value array)
{
  const struct RArray *a = mrb_ary_ptr(array);
  return !ARY_EMBED_P(a) && AOT_LIKELY(!ARY_SHARED_P(a) && a->as.heap.len != a->as.heap.aux.capa);
}

AOT_CALLED void
aot_push_to_short(aot_state *S, mrb_value array, mrb_value v)
{
#ifndef MRB_ARY_NO_EMBED
  struct RArray *a = mrb_ary_ptr(array);
  if (ARY_EMBED_P(a) && ARY_EMBED_LEN(a) < MRB_ARY_EMBED_LEN_MAX) {
    mrb_int size = ARY_EMBED_LEN(a);
    ARY_SET_EMBED_LEN(a, size + 1);
    aot_store_element(S, array, ARY_EMBED_PTR(a) + size, v);
    return;
  }
#endif
  mrb_ary_push(S->mrb, array, v);
}

AOT_INLINE void
aot_array_push(aot_state *S, mrb_value array, mrb_value v)
{
  struct RArray *a = mrb_ary_ptr(array);
  if (!aot_array_has_room(array))
    aot_push_to_short(S, array, v);
  else
    aot_store_element(S, array, a->as.heap.ptr + a->as.heap.len++, v);
}

/* True for a key that a Hash hashes and compares without calling Ruby. */
AOT_INLINE int
aot_is_plain_key(mrb_value key)
{
  return mrb_symbol_p(key) || mrb_fixnum_p(key) || mrb_string_p(key);
}

/* For a Symbol or a small Integer. */
AOT_INLINE int
aot_is_same_immediate(mrb_value a, mrb_value b)
{
#ifdef MRB_WORD_BOXING
  return a.w == b.w;
#else
  return mrb_symbol_p(a) ? mrb_symbol_p(b) && mrb_symbol(a) == mrb_symbol(b)
                         : mrb_integer_p(b) && mrb_integer(a) == mrb_integer(b);
#endif
}

/* Searches a Hash without an index, as the VM does, for a plain key. */
AOT_INLINE aot_entry *
aot_scan(const struct RHash *h, mrb_value key)
{
  aot_entry *entry = aot_hash_entries(h);
  aot_text text = mrb_string_p(key) ? aot_text_of(key) : aot_literal(NULL, 0);
  for (uint32_t left = h->size; left; entry++) {
    if (mrb_string_p(key) ? mrb_string_p(entry->key) && aot_text_equal(text, aot_text_of(entry->key))
                          : aot_is_same_immediate(key, entry->key))
      return entry;
    left -= !mrb_undef_p(entry->key);
  }
  return NULL;
}

/* The value for a plain key, or undef. */
AOT_CALLED mrb_value
aot_hash_find(aot_state *S, mrb_value hash, mrb_value key)
{
  if (mrb_hash_ptr(hash)->flags & MRB_HASH_HT) return mrb_hash_fetch(S->mrb, hash, key, mrb_undef_value());
  const aot_entry *entry = aot_scan(mrb_hash_ptr(hash), key);
  return entry ? entry->value : mrb_undef_value();
}

AOT_INLINE int
aot_hash_at(aot_state *S, mrb_value hash, mrb_value key, mrb_value *found)
{
  if (!aot_is_plain_key(key)) return 0;
  *found = aot_hash_find(S, hash, key);
  if (AOT_LIKELY(!mrb_undef_p(*found))) return 1;
  if (MRB_RHASH_PROCDEFAULT_P(hash)) return 0;
  *found = MRB_RHASH_DEFAULT_P(hash) ? mrb_hash_get(S->mrb, hash, key) : mrb_nil_value();
  return 1;
}

/* The keys or the values. */
AOT_CALLED mrb_value
aot_hash_column(aot_state *S, mrb_value hash, int of_values)
{
  const struct RHash *h = mrb_hash_ptr(hash);
  mrb_value list = mrb_ary_new_capa(S->mrb, (mrb_int)h->size);
  struct RArray *a = mrb_ary_ptr(list);
  mrb_value *next = ARY_PTR(a), *end = next + h->size;
  for (const aot_entry *entry = aot_hash_entries(h); next < end; entry++) {
    if (AOT_LIKELY(!mrb_undef_p(entry->key))) *next++ = of_values ? entry->value : entry->key;
  }
  ARY_SET_LEN(a, (mrb_int)h->size);
  mrb_write_barrier(S->mrb, (struct RBasic *)a);
  return list;
}

/* The key lives on the C stack: a lookup only reads it. */
AOT_CALLED int
aot_hash_at_text(aot_state *S, mrb_value hash, aot_text text, mrb_value *found)
{
  struct RString key __attribute__((aligned(8)));
  memset(&key, 0, sizeof key);
  key.c = G->classes[AOT_STRING];
  key.tt = MRB_TT_STRING;
  key.flags = MRB_STR_NOFREE;
  key.as.heap.ptr = (char *)text.ptr;
  key.as.heap.len = (mrb_ssize)text.len;
  return aot_hash_at(S, hash, mrb_obj_value(&key), found);
}

static int
aot_note_odd_key(mrb_state *mrb, mrb_value key, mrb_value value, void *odd)
{
  (void)mrb, (void)value;
  return *(int *)odd = !aot_is_plain_key(key);
}

/* True if storing under the key cannot raise or call Ruby. */
AOT_CALLED int
aot_hash_takes(aot_state *S, mrb_value hash, mrb_value key)
{
  struct RHash *h = mrb_hash_ptr(hash);
  if (mrb_frozen_p(h) || !aot_is_plain_key(key)) return 0;
  if (AOT_LIKELY(!aot_hash_may_rehash(h))) return 1;
  int odd = 0;
  mrb_hash_foreach(S->mrb, h, aot_note_odd_key, &odd);
  return !odd;
}
