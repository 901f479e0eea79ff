/* Objects as keys of a Hash. The VM sends them `hash` and `eql?`. While those are the core's, native code can tell what
   they would say of an object that goes by its identity, and of a tuple: an Array or a Struct of such objects,
   Integers, Symbols, Strings, nil, true and false. Undef or -1 says that the VM must do it, and nothing has changed
   then.

   The VM still adds and deletes the entries. It is given a proxy in place of the key: an Integer with the same code,
   which it hashes and compares without calling Ruby. */

// helper: aot_keys aot_keys_of
/* What the compiler has relied on. */
typedef struct {
  int hash_fact, eql_fact; /* that Object's methods are the core's */
  const struct RClass *tuple_class;
  int members; /* of a Struct, or -1 */
  mrb_func_t integer_hash;
} aot_keys;

AOT_INLINE aot_keys
aot_keys_of(int hash_fact, int eql_fact, const struct RClass *tuple_class, int members, mrb_func_t integer_hash)
{
  aot_keys keys = {hash_fact, eql_fact, tuple_class, members, integer_hash};
  return keys;
}

// helper: aot_goes_by_identity
AOT_CALLED int
aot_goes_by_identity(aot_state *S, const aot_keys *keys, mrb_value v)
{
  return aot_has_variables(v) && mrbaot_holds_for(S, v, keys->hash_fact) && mrbaot_holds_for(S, v, keys->eql_fact);
}

// helper: aot_is_of_tuple_class
AOT_INLINE int
aot_is_of_tuple_class(const aot_keys *keys, mrb_value v)
{
  return aot_is_heap(v) && mrb_basic_ptr(v)->c == keys->tuple_class;
}

// helper: aot_is_object_key
AOT_CALLED int
aot_is_object_key(aot_state *S, const aot_keys *keys, mrb_value key)
{
  if (!aot_is_of_tuple_class(keys, key)) return aot_goes_by_identity(S, keys, key);
  if (keys->members >= 0 && RARRAY_LEN(key) != keys->members) return 0;
  const mrb_value *part = RARRAY_PTR(key), *end = part + RARRAY_LEN(key);
  for (; part < end; part++) {
    int is_immediate = mrb_fixnum_p(*part) || mrb_symbol_p(*part) || !mrb_test(*part) || mrb_true_p(*part);
    if (!is_immediate && !aot_is(S, *part, 1u << AOT_STRING) && !aot_goes_by_identity(S, keys, *part)) return 0;
  }
  return 1;
}

// helper: aot_is_same_part
AOT_INLINE int
aot_is_same_part(mrb_value part, mrb_value other)
{
  if (!aot_is_heap(part)) return aot_is_same_immediate(part, other);
  if (mrb_string_p(part)) return aot_is_same_text(aot_text_of(part), other);
  return aot_is_heap(other) && mrb_ptr(part) == mrb_ptr(other);
}

// helper: aot_is_proxy_sized
/* Proxies differ from each other above the 32 bits of a code. No real key may be taken for one. */
AOT_INLINE int
aot_is_proxy_sized(mrb_value v)
{
  return mrb_integer_p(v) && ((int64_t)mrb_integer(v) >> 32) > 0;
}

// helper: aot_is_same_key
/* key.eql?(other), for an object key. */
AOT_INLINE int
aot_is_same_key(const aot_keys *keys, mrb_value key, mrb_value other)
{
  if (mrb_type(other) != mrb_type(key)) return aot_is_proxy_sized(other) ? -1 : 0;
  if (mrb_ptr(key) == mrb_ptr(other)) return 1;
  if (mrb_basic_ptr(key)->c != keys->tuple_class) return 0;
  if (mrb_basic_ptr(other)->c != keys->tuple_class) return -1;
  mrb_int count = RARRAY_LEN(key);
  if (RARRAY_LEN(other) != count) return keys->members < 0 ? 0 : -1;
  const mrb_value *parts = RARRAY_PTR(key), *others = RARRAY_PTR(other);
  for (mrb_int i = 0; i < count; i++) {
    if (!aot_is_same_part(parts[i], others[i])) return 0;
  }
  return 1;
}

// helper: aot_has_proxies
/* Where an Integer has no room for a proxy, the VM's Integer#hash may also allocate. */
#define aot_has_proxies() ((int64_t)MRB_FIXNUM_MAX >> 60 != 0)

// helper: aot_code_of_key
/* What the VM makes of key.hash, which for a tuple is Enumerable's. */
AOT_CALLED uint32_t
aot_code_of_key(aot_state *S, const aot_keys *keys, mrb_value key)
{
  if (!aot_is_of_tuple_class(keys, key)) return (uint32_t)mrb_type(key) ^ (uint32_t)mrb_obj_id(key);
  uint32_t code = 12347;
  const mrb_value *parts = RARRAY_PTR(key);
  for (mrb_int i = 0, count = RARRAY_LEN(key); i < count; i++) {
    uint32_t own = mrb_fixnum_p(parts[i])   ? (uint32_t)mrb_integer(keys->integer_hash(S->mrb, parts[i]))
                   : mrb_string_p(parts[i]) ? mrb_str_hash(S->mrb, parts[i])
                                            : (uint32_t)mrb_obj_id(parts[i]);
    code ^= own << (i % 16);
  }
  return (uint32_t)mrb_type(key) ^ code;
}

// helper: aot_proxy
AOT_INLINE mrb_value
aot_proxy(uint32_t code, uint32_t number)
{
  return mrb_fixnum_value((mrb_int)(((int64_t)number + 1) << 32 | code));
}

// helper: aot_key_search
typedef struct {
  aot_entry *entry;   /* or NULL */
  uint32_t code;      /* 0 in a Hash without an index */
  int passed_deleted; /* there some VMs store a second copy of the key */
} aot_key_search;

// helper: aot_scan_for_key
AOT_INLINE int
aot_scan_for_key(const aot_keys *keys, const struct RHash *h, mrb_value key, aot_key_search *search)
{
  aot_entry *entry = h->size ? aot_hash_entries(h) : NULL;
  for (uint32_t left = h->size; left; left -= !mrb_undef_p(entry->key), entry++) {
    int is_same = aot_is_same_key(keys, key, entry->key);
    if (is_same) return search->entry = entry, is_same > 0;
  }
  return 1;
}

// helper: aot_find_key
/* Makes the VM's own search. Gives 0 if the VM must. */
AOT_CALLED int
aot_find_key(aot_state *S, const aot_keys *keys, const struct RHash *h, mrb_value key, aot_key_search *search)
{
  search->entry = NULL;
  search->code = 0;
  search->passed_deleted = 0;
  if (!aot_is_object_key(S, keys, key)) return 0;
  if (!(h->flags & MRB_HASH_HT)) return aot_scan_for_key(keys, h, key, search);
  if (!aot_has_proxies()) return 0;

  search->code = aot_code_of_key(S, keys, key);
  const uint32_t empty = ((uint32_t)1 << aot_bucket_bits(h)) - 1, deleted = empty - 1;
  uint32_t position = aot_mix(search->code, mrbaot_hash_mix);
  for (uint32_t step = 1; step <= empty; position += step++) {
    uint32_t index = aot_bucket(h, position & empty);
    if (index == empty) return 1;
    search->passed_deleted |= index == deleted;
    if (index == deleted) continue;
    aot_entry *entry = aot_hash_entries(h) + index;
    int is_same = aot_is_same_key(keys, key, entry->key);
    if (is_same) return search->entry = entry, is_same > 0;
  }
  return 0;
}

// helper: aot_object_key_at
AOT_CALLED mrb_value
aot_object_key_at(aot_state *S, aot_keys keys, mrb_value hash, mrb_value key)
{
  aot_key_search search;
  if (!aot_find_key(S, &keys, mrb_hash_ptr(hash), key, &search)) return mrb_undef_value();
  return search.entry ? search.entry->value : aot_hash_default(S, hash);
}

// helper: aot_has_object_key
AOT_CALLED mrb_value
aot_has_object_key(aot_state *S, aot_keys keys, mrb_value hash, mrb_value key)
{
  aot_key_search search;
  if (!aot_find_key(S, &keys, mrb_hash_ptr(hash), key, &search)) return mrb_undef_value();
  return mrb_bool_value(search.entry != NULL);
}

// helper: aot_delete_object_key
AOT_CALLED mrb_value
aot_delete_object_key(aot_state *S, aot_keys keys, mrb_value hash, mrb_value key)
{
  const struct RHash *h = mrb_hash_ptr(hash);
  aot_key_search search;
  if (!aot_has_proxies() || mrb_frozen_p(h) || !aot_find_key(S, &keys, h, key, &search)) return mrb_undef_value();
  if (!search.entry) return mrb_nil_value();
  search.entry->key = aot_proxy(search.code, 0);
  return mrb_hash_delete_key(S->mrb, hash, search.entry->key);
}

// helper: aot_may_proxy_all
AOT_CALLED int
aot_may_proxy_all(aot_state *S, const aot_keys *keys, const struct RHash *h, mrb_value key)
{
  enum { MOST_PROXIES = 1 << 27 };
  if (h->size > MOST_PROXIES || aot_is_too_long(h->size)) return 0;
  const aot_entry *entry = aot_hash_entries(h);
  for (uint32_t left = h->size; left; entry++) {
    if (mrb_undef_p(entry->key)) continue;
    if (!aot_is_plain_key(entry->key) && !aot_is_object_key(S, keys, entry->key)) return 0;
    if (aot_is_same_key(keys, key, entry->key) < 0) return 0;
    left--;
  }
  return 1;
}

// helper: aot_set_listed
static mrb_value
aot_set_listed(mrb_state *mrb, void *data)
{
  const mrb_value *operands = (const mrb_value *)data;
  mrb_hash_set(mrb, operands[0], operands[1], operands[2]);
  return operands[2];
}

// helper: aot_store_while_rehashing
/* The VM is about to hash all the keys again, so each gets a proxy meanwhile. The entries keep their order. */
AOT_CALLED mrb_value
aot_store_while_rehashing(aot_state *S, const aot_keys *keys, mrb_value hash, mrb_value key, mrb_value v)
{
  struct RHash *h = mrb_hash_ptr(hash);
  if (!aot_may_proxy_all(S, keys, h, key)) return mrb_undef_value();
  mrb_value real_keys = aot_hash_column(S, hash, 0);

  uint32_t count = h->size;
  aot_entry *entry = aot_hash_entries(h);
  for (uint32_t i = 0; i < count; i += !mrb_undef_p(entry->key), entry++) {
    if (mrb_undef_p(entry->key) || aot_is_plain_key(entry->key)) continue;
    uint32_t number = aot_is_same_key(keys, key, entry->key) ? count : i;
    entry->key = aot_proxy(aot_code_of_key(S, keys, entry->key), number);
  }
  mrb_value operands[] = {hash, aot_proxy(aot_code_of_key(S, keys, key), count), v};
  mrb_bool failed;
  mrb_protect_error(S->mrb, aot_set_listed, operands, &failed);

  entry = aot_hash_entries(h);
  for (uint32_t i = 0; i < h->size; entry++) {
    if (mrb_undef_p(entry->key)) continue;
    entry->key = i < count ? RARRAY_PTR(real_keys)[i] : key;
    i++;
  }
  aot_write_barrier(S, h);
  mrb_ary_clear(S->mrb, real_keys);
  aot_weigh_any(S, aot_hash_buffer(count));
  return failed ? mrb_undef_value() : v;
}

// helper: aot_store_object_key
AOT_CALLED mrb_value
aot_store_object_key(aot_state *S, aot_keys keys, mrb_value hash, mrb_value key, mrb_value v)
{
  const struct RHash *h = mrb_hash_ptr(hash);
  aot_key_search search;
  if (mrb_frozen_p(h) || !aot_find_key(S, &keys, h, key, &search)) return mrb_undef_value();
  int is_flat = !(h->flags & MRB_HASH_HT), is_due = aot_hash_may_rehash(h);
  if (search.entry && search.passed_deleted) return mrb_undef_value();
  if (search.entry && (is_flat || !is_due)) return aot_store_element(S, hash, &search.entry->value, v), v;
  if (is_flat && aot_has_spare_entry(h)) return aot_add_flat_entry(S, hash, key, v), v;
  if (!aot_has_proxies()) return mrb_undef_value();
  if (is_due) return aot_store_while_rehashing(S, &keys, hash, key, v);

  mrb_hash_set(S->mrb, hash, aot_proxy(search.code, 0), v);
  uint32_t used = is_flat ? (uint32_t)aot_flat_used(h) : aot_entries_used(h);
  aot_store_element(S, hash, &aot_hash_entries(h)[used - 1].key, key);
  return v;
}
