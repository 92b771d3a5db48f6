// How shots and the results of hit tests stand in a transcript.
#pragma once

#include "retcon/hits.h"
#include "schema/schema.hpp"
#include "timeline/transcript.hpp"

namespace retcon::core {

template <class Stream, class... Vector>
void describe_vectors(Stream& stream, Vector&... vectors) {
  (stream.raw(vectors.x, vectors.y, vectors.z), ...);
}

template <class Stream, class Rotation>
void describe_rotation(Stream& stream, Rotation& rotation) {
  stream.raw(rotation.x, rotation.y, rotation.z, rotation.w);
}

template <class Stream>
void describe_shot(Stream& stream, std::int32_t& player, retcon_query& query) {
  stream.number(player, query.skip, query.ignored, query.tag, query.shape.kind, query.shape.part);
  describe_vectors(stream, query.shape.centre, query.shape.half_size, query.path);
  describe_rotation(stream, query.shape.rotation);
  stream.raw(query.shape.radius);
}

template <class Stream>
void describe_ruling(Stream& stream, retcon_receipt& receipt) {
  stream.number(receipt.verdict, receipt.refusal, receipt.retry_ms, receipt.player, receipt.notes,
                receipt.tick, receipt.tag, receipt.entity, receipt.subject, receipt.contact.part);
  stream.raw(receipt.rewound_ms, receipt.contact.share);
  describe_vectors(stream, receipt.contact.point, receipt.contact.normal, receipt.tested.position,
                   receipt.present.position);
  describe_rotation(stream, receipt.tested.rotation);
  describe_rotation(stream, receipt.present.rotation);
  receipt.verdict =
      std::clamp<retcon_verdict>(receipt.verdict, RETCON_VERDICT_MISS, RETCON_VERDICT_REFUSED);
  receipt.refusal =
      std::clamp<retcon_refusal>(receipt.refusal, RETCON_REFUSAL_NONE, RETCON_REFUSAL_DECLINED);
}

// An entity as it was recalled, which differs from the present one only in its rewindable fields.
inline void describe_rewound(ByteWriter& writer, const Schema::Type& type,
                             const std::byte* /*present*/, const std::byte* value) {
  for (const Schema::Field& field : type.fields) {
    if (field.is(RETCON_FIELD_REWINDABLE)) field.write(writer, value);
  }
}

inline void describe_rewound(ByteReader& reader, const Schema::Type& type, const std::byte* present,
                             std::byte* value) {
  std::memmove(value, present, type.size);
  for (const Schema::Field& field : type.fields) {
    if (field.is(RETCON_FIELD_REWINDABLE)) field.read(reader, value);
  }
}

// All that a flight changes.
template <class Stream, class Projectile>
void describe_flown(Stream& stream, Projectile& projectile) {
  describe_vectors(stream, projectile.position, projectile.velocity);
  stream.number(projectile.bounces);
}

}  // namespace retcon::core
