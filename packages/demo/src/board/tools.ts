import { Circle, Hand, type LucideIcon, MousePointer2, Pencil, Square } from 'lucide-react'
import type { Tool } from './gesture.ts'

export const TOOLS: readonly { tool: Tool; label: string; key: string; icon: LucideIcon }[] = [
  { tool: 'select', label: 'Select', key: 'V', icon: MousePointer2 },
  { tool: 'pan', label: 'Pan', key: 'H', icon: Hand },
  { tool: 'line', label: 'Pen', key: 'P', icon: Pencil },
  { tool: 'rectangle', label: 'Rectangle', key: 'R', icon: Square },
  { tool: 'ellipse', label: 'Ellipse', key: 'O', icon: Circle },
]

export const ZOOM_STEP = 1.25
