import { useEffect, useState } from 'react'
import type { DemoRoom } from '../room.ts'
import { loadProfile, type Profile, storeProfile } from './profile.ts'

/** This user's profile, which the room is told of, and a way to change its name. */
export function useProfile(room: DemoRoom): [profile: Profile, rename: (name: string) => void] {
  const [profile, setProfile] = useState(loadProfile)

  useEffect(() => {
    storeProfile(profile)
    room.updatePresence(profile)
  }, [room, profile])

  return [profile, (name) => setProfile({ ...profile, name })]
}
