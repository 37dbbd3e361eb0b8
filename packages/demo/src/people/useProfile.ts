import { useEffect, useState } from 'react'
import { hooks } from '../room.ts'
import { loadProfile, type Profile, storeProfile } from './profile.ts'

/** This user's profile, which the room is told of, and a way to change its name. */
export function useProfile(): [profile: Profile, rename: (name: string) => void] {
  const updatePresence = hooks.useUpdatePresence()
  const [profile, setProfile] = useState(loadProfile)

  useEffect(() => {
    storeProfile(profile)
    updatePresence(profile)
  }, [updatePresence, profile])

  return [profile, (name) => setProfile({ ...profile, name })]
}
